import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=255)),
                ('name', models.CharField(blank=True, max_length=255)),
                ('state', models.CharField(choices=[('ready', 'Ready'), ('held', 'Held'), ('excluded', 'Excluded')], default='ready', max_length=10)),
                ('grade_total', models.FloatField(null=True)),
                ('digest', models.CharField(max_length=32)),
                ('late', models.BooleanField(default=False)),
                ('held_reason', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('identity', models.JSONField(default=dict)),
                ('extra', models.JSONField(default=dict)),
                ('recorded', models.JSONField(default=dict)),
                ('work', models.JSONField()),
                ('redacted', models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Mark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rater', models.CharField(blank=True, max_length=200)),
                ('scores', models.JSONField()),
                ('comment', models.TextField(blank=True)),
                ('both_bad', models.BooleanField(default=False)),
                ('chosen', models.CharField(choices=[('imported', 'Imported'), ('random', 'Random'), ('suggested', 'Suggested'), ('flagged', 'Flagged'), ('picked', 'Picked')], max_length=10)),
                ('blind', models.BooleanField()),
                ('accepted', models.BooleanField(default=False)),
                ('second_opinion', models.BooleanField(default=False)),
                ('work_digest', models.CharField(max_length=32)),
                ('token', models.CharField(blank=True, max_length=100)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('current', models.BooleanField(default=True)),
                ('undone_at', models.DateTimeField(null=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='marks', to='projects.item')),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='grade',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.mark'),
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=200)),
                ('rubric_data', models.JSONField()),
                ('boundaries', models.JSONField(default=list)),
                ('name_a', models.CharField(default='A', max_length=200)),
                ('name_b', models.CharField(default='B', max_length=200)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('origin', models.CharField(blank=True, db_index=True, max_length=64)),
                ('is_sample', models.BooleanField(default=False)),
                ('revision', models.PositiveBigIntegerField(default=0)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('follows', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.project')),
            ],
        ),
        migrations.AddField(
            model_name='mark',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='marks', to='projects.project'),
        ),
        migrations.AddField(
            model_name='item',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='projects.project'),
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Viewer'), (2, 'Reviewer'), (3, 'Owner')])),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='projects.project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Audit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('trust', 'Trust'), ('verdict', 'Verdict')], max_length=10)),
                ('plan', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('items', models.ManyToManyField(related_name='audits', to='projects.item')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='audits', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Viewer'), (2, 'Reviewer'), (3, 'Owner')])),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_role_per_person')],
            },
        ),
        migrations.AddConstraint(
            model_name='mark',
            constraint=models.UniqueConstraint(condition=models.Q(('token', ''), _negated=True), fields=('item', 'token'), name='one_mark_per_token'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['project', 'state', 'id'], name='item_by_state'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['project', 'grade_total', 'id'], name='item_by_grade'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['project', 'name', 'key', 'state', 'id'], name='item_by_name'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_item_per_key'),
        ),
    ]
