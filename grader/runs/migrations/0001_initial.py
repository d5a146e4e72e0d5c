import django.db.models.deletion
import django.utils.timezone
import grader.runs.models.runs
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
            name='Evolution',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('awaited', models.JSONField(default=list)),
                ('state', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='Lane',
            fields=[
                ('id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('cap', models.PositiveIntegerField(default=1)),
                ('limit', models.FloatField(null=True)),
                ('slowed_at', models.FloatField(default=0)),
                ('blocked_until', models.FloatField(default=0)),
                ('answered_at', models.FloatField(default=0)),
                ('refusals', models.PositiveSmallIntegerField(default=0)),
                ('reason', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='reading', serialize=False, to='projects.item')),
                ('work_digest', models.CharField(max_length=32)),
                ('recipe', models.CharField(max_length=32)),
                ('signals', models.TextField(blank=True)),
                ('measures', models.BinaryField()),
                ('words', models.BinaryField()),
                ('states', models.BinaryField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='EvolutionExample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('work_digest', models.CharField(max_length=32)),
                ('scores', models.JSONField()),
                ('evolution', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examples', to='runs.evolution')),
                ('item', models.ForeignKey(on_delete=grader.runs.models.runs.delete_the_evolution, related_name='+', to='projects.item')),
            ],
        ),
        migrations.CreateModel(
            name='Prompt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=32)),
                ('judge', models.TextField()),
                ('rubric_fingerprint', models.CharField(max_length=16)),
                ('reported_models', models.JSONField(default=list)),
                ('guidance', models.TextField(blank=True)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='prompts', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='PromptVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('origin', models.CharField(choices=[('learned', 'Learned'), ('edited', 'Edited'), ('reused', 'Reused'), ('frozen', 'Frozen')], max_length=10)),
                ('rubric_fingerprint', models.CharField(max_length=16)),
                ('judge', models.TextField(blank=True)),
                ('outcome', models.JSONField(default=dict)),
                ('shaped', models.JSONField(default=list)),
                ('adopted_at', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('guidance', models.TextField(blank=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.promptversion')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='prompt_versions', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_trial', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('running', 'Running'), ('paused', 'Paused'), ('done', 'Done'), ('cancelled', 'Cancelled')], db_index=True, default='running', max_length=10)),
                ('reason', models.TextField(blank=True)),
                ('turn', models.PositiveIntegerField(default=0)),
                ('stages', models.JSONField(default=list)),
                ('stage', models.CharField(choices=[('download', 'Get the local models'), ('read-marked', 'Read the first items'), ('evolve', 'Learn guidance from the marks'), ('judge-marked', 'Check the judge against any marks'), ('read-rest', 'Read the rest'), ('judge-rest', 'Score with the judge'), ('fit', 'Work out the scores'), ('trial', 'Score the marked work')], max_length=20)),
                ('done', models.BigIntegerField(default=0)),
                ('total', models.BigIntegerField(default=0)),
                ('note', models.TextField(blank=True)),
                ('memo', models.JSONField(default=dict)),
                ('rollouts', models.PositiveSmallIntegerField(null=True)),
                ('last_mark_id', models.BigIntegerField(default=0)),
                ('judge', models.TextField(blank=True)),
                ('rubric_fingerprint', models.CharField(max_length=16)),
                ('budget', models.FloatField(null=True)),
                ('token_budget', models.BigIntegerField(null=True)),
                ('calls_made', models.BigIntegerField(default=0)),
                ('call_seconds', models.FloatField(default=0)),
                ('input_tokens', models.BigIntegerField(default=0)),
                ('cached_tokens', models.BigIntegerField(default=0)),
                ('output_tokens', models.BigIntegerField(default=0)),
                ('cost', models.FloatField(default=0)),
                ('dearest_cost', models.FloatField(default=0)),
                ('dearest_tokens', models.BigIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('served_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('lane', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='runs.lane')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='projects.project')),
                ('prompt', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.prompt')),
                ('started_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('version', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.promptversion')),
            ],
        ),
        migrations.AddField(
            model_name='promptversion',
            name='run',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='versions', to='runs.run'),
        ),
        migrations.AddField(
            model_name='evolution',
            name='run',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='evolution', to='runs.run'),
        ),
        migrations.CreateModel(
            name='Call',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('work_digest', models.CharField(max_length=32)),
                ('rollout', models.PositiveSmallIntegerField()),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], max_length=10)),
                ('claim', models.CharField(db_default='', max_length=32)),
                ('not_before', models.FloatField(db_default=0)),
                ('attempts', models.PositiveSmallIntegerField(db_default=0)),
                ('setbacks', models.PositiveSmallIntegerField(db_default=0)),
                ('troubled_at', models.FloatField(db_default=0)),
                ('error', models.TextField(db_default='')),
                ('model', models.CharField(db_default='', max_length=255)),
                ('judgement_json', models.TextField(db_default='')),
                ('reply', models.TextField(db_default='')),
                ('brief', models.TextField(db_default='')),
                ('item', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='projects.item')),
                ('evolution', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='reflections', to='runs.evolution')),
                ('prompt', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='runs.prompt')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='StoredFit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveBigIntegerField()),
                ('rubric_data', models.JSONField()),
                ('report', models.JSONField(default=dict)),
                ('counts', models.JSONField(default=dict)),
                ('suggested', models.JSONField(default=list)),
                ('seconds', models.FloatField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('data', models.BinaryField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='fits', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Standing',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='standing', serialize=False, to='projects.project')),
                ('method', models.CharField(default='grader', max_length=10)),
                ('use_encoder', models.BooleanField(default=True)),
                ('score_unjudged', models.BooleanField(default=False)),
                ('frozen_fit', models.BinaryField(null=True)),
                ('fit', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.storedfit')),
            ],
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('score', models.FloatField(null=True)),
                ('priority', models.FloatField()),
                ('flags', models.CharField(blank=True, max_length=255)),
                ('unjudged', models.BooleanField(default=False)),
                ('work_digest', models.CharField(max_length=32)),
                ('error', models.TextField(blank=True)),
                ('rollout_bytes', models.BinaryField(default=bytes)),
                ('summary_json', models.TextField(blank=True)),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='projects.item')),
                ('fit', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='runs.storedfit')),
            ],
        ),
        migrations.AddConstraint(
            model_name='prompt',
            constraint=models.UniqueConstraint(fields=('project', 'digest'), name='one_prompt_per_digest'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(condition=models.Q(('finished_at', None), ('is_trial', False)), fields=('project',), name='one_unfinished_run'),
        ),
        migrations.AddIndex(
            model_name='call',
            index=models.Index(fields=['state', 'run', 'not_before', 'id'], name='call_by_turn'),
        ),
        migrations.AddConstraint(
            model_name='call',
            constraint=models.UniqueConstraint(fields=('item', 'prompt', 'work_digest', 'rollout'), name='one_call_per_rollout'),
        ),
        migrations.AddIndex(
            model_name='prediction',
            index=models.Index(fields=['fit', 'priority', 'item', 'flags', 'score', 'unjudged', 'work_digest'], name='prediction_by_priority'),
        ),
        migrations.AddIndex(
            model_name='prediction',
            index=models.Index(fields=['fit', 'score', 'item', 'flags'], name='prediction_by_score'),
        ),
        migrations.AddConstraint(
            model_name='prediction',
            constraint=models.UniqueConstraint(fields=('item', 'fit'), name='one_prediction_per_fit'),
        ),
    ]
