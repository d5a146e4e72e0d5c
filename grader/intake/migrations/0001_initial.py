import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Handin',
            fields=[
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='handin', serialize=False, to='projects.item')),
                ('case', models.CharField(blank=True, choices=[('several', 'Several files'), ('duplicate', 'Duplicate'), ('empty', 'Empty'), ('scan', 'No text found'), ('unreadable', 'Unreadable'), ('partial', 'Partly read'), ('replaced', 'New version')], max_length=12)),
                ('hidden', models.JSONField(default=list)),
                ('kept', models.JSONField(default=list)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='handins', to='projects.project')),
                ('twin', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.item')),
            ],
        ),
        migrations.CreateModel(
            name='Student',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('identity', models.JSONField(default=dict)),
                ('extra', models.JSONField(default=dict)),
                ('left_out', models.BooleanField(default=False)),
                ('item', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='student', to='projects.item')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='students', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('documents', 'Documents'), ('table', 'Table'), ('marks', 'Marks')], max_length=12)),
                ('file_names', models.JSONField(default=list)),
                ('size', models.PositiveBigIntegerField(default=0)),
                ('previews', models.JSONField(default=list)),
                ('report', models.JSONField(default=list)),
                ('error', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='projects.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Chunk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file_number', models.PositiveIntegerField()),
                ('data', models.BinaryField()),
                ('upload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='chunks', to='intake.upload')),
            ],
        ),
        migrations.CreateModel(
            name='Version',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label', models.CharField(max_length=255)),
                ('digest', models.CharField(max_length=32)),
                ('used', models.BooleanField(default=False)),
                ('fault', models.CharField(blank=True, choices=[('several', 'Several files'), ('duplicate', 'Duplicate'), ('empty', 'Empty'), ('scan', 'No text found'), ('unreadable', 'Unreadable'), ('partial', 'Partly read'), ('replaced', 'New version')], max_length=12)),
                ('note', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('work', models.JSONField()),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='projects.item')),
            ],
        ),
    ]
