from django.test import Client

from grader.accounts.models import ApiToken


class Api:
    """Calls the API with a person's token, and checks the status."""

    def __init__(self, user):
        self.token = ApiToken.issue(user=user, name="test")
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token}"})

    def __call__(self, request, body=None, status=None, **options):
        method, path = request.split()
        if body is not None:
            options |= {"data": body, "content_type": "application/json"}
        response = getattr(self.client, method.lower())(f"/api{path}", **options)
        assert response.status_code == status if status else response.status_code < 300, response.text
        return response.json() if response.content else None
