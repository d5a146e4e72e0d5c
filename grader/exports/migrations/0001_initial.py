import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='AppliedGrader',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='applied_grader', serialize=False, to='projects.project')),
                ('name', models.CharField(max_length=100)),
                ('rubric_fingerprint', models.CharField(max_length=16)),
                ('guidance', models.TextField(blank=True)),
                ('judge', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='FrozenGrader',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('judge', models.TextField()),
                ('marks', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('data', models.BinaryField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='frozen_graders', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'name'), name='one_frozen_grader_per_name')],
            },
        ),
    ]
