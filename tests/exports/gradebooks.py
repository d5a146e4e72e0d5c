"""Gradebooks as the platforms write them, and a teacher who takes one through the page."""

import base64

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.support.factories import make_item, make_mark

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Persuasive essay (71),Current Score\n"
    ",,,,,,Manual Posting,\n"
    "    Points Possible,,,,,10.00,8.00,(read only)\n"
    '"Doe, Jane",4821,007,jdoe,"Period 1",9.50,,95.00\n'
    '"Núñez, José",4822,008,jnunez,Period 1,EX,3.00,37.50\n'
    '"Lee, Sam",4823,009,slee,Period 2,7.00,2.00,50.00\n'
    '"Lee, Sam",4824,010,slee2,Period 2,=1+1,EX,\n'
    '"Student, Test",4999,,abc123,Period 1,,,\n'
)
MOODLE = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Online text","Last modified (grade)","Feedback comments"\r\n'
    '"Participant 31","Jane Doe",jane@example.org,Submitted,,8.00,Yes,"Monday, 2 March","A ""b"",\nc",-,\r\n'
    '"Participant 32","José Núñez",jose@example.org,Submitted,1.00,8.00,No,-,,-,"Well done"\r\n'
    '"Participant 33","Sam Lee",sam@example.org,Submitted,,8.00,Yes,-,,-,"Written in Moodle"\r\n'
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 8 Score] |10"\t'
    '"Essay [Total Pts: 8 Score] |11"\n'
    '"Doe"\t"Jane"\t"jdoe"\t"007"\t""\t"Needs Grading"\n'
    '"Lee"\t"Sam"\t"slee"\t"009"\t""\t""\n'
)


def student(project, name, scores=None, key=None, **identity):
    item = make_item(project, key or f"work-{project.items.count()}", name=name, identity=identity)
    if scores:
        make_mark(item, dict(zip(["Ideas", "Style"], scores, strict=True)))
    return item


class Visit:
    """Uploads a file, then sends the form back as the page filled it in, with some answers changed."""

    def __init__(self, client, project, data, name="grades.csv"):
        self.client, self.name = client, name
        self.data = data.encode() if isinstance(data, str) else data
        self.url = reverse("exports:gradebook", args=[project.pk])
        self.page = client.post(self.url, {"gradebook": SimpleUploadedFile(name, self.data)}, follow=True)

    @property
    def doubts(self):
        return {match.item.name: match.doubt for match in self.page.context["form"].doubts}

    def send(self, **answers):
        sent = {"name": self.name, "data": base64.b64encode(self.data).decode(), "download": "yes"}
        return self.client.post(self.url, {**self.page.context["form"].data, **sent, **answers})

    def filled(self, **answers):
        response = self.send(**answers)
        assert response.streaming, response.context["form"].errors
        return response.getvalue()
