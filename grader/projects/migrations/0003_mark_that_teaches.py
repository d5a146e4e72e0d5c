from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0002_project_being_deleted'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name='mark',
            index=models.Index(condition=models.Q(('accepted', False), ('current', True)), fields=['project', 'item', 'work_digest'], name='mark_that_teaches'),
        ),
    ]
