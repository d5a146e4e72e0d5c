import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Connection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('base_url', models.CharField(max_length=500)),
                ('model', models.CharField(blank=True, max_length=255)),
                ('sealed_key', models.TextField(blank=True)),
                ('concurrency', models.PositiveIntegerField(default=8)),
                ('deadline_seconds', models.FloatField(default=300)),
                ('context_tokens', models.PositiveIntegerField(blank=True, null=True)),
                ('reasoning_effort', models.CharField(blank=True, max_length=10)),
                ('input_price', models.FloatField(blank=True, null=True)),
                ('cached_price', models.FloatField(blank=True, null=True)),
                ('output_price', models.FloatField(blank=True, null=True)),
                ('findings', models.JSONField(default=dict)),
                ('tested_at', models.DateTimeField(null=True)),
                ('from_command_line', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Choice',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='judge_choice', serialize=False, to='projects.project')),
                ('source', models.CharField(choices=[('connection', 'Connection'), ('recorded', 'Recorded'), ('built-in', 'Built In'), ('none', 'None')], max_length=10)),
                ('connection', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='choices', to='judges.connection')),
            ],
        ),
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('destination', models.TextField()),
                ('given_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('given_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='consents', to='projects.project')),
            ],
        ),
    ]
