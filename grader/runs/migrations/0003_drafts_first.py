from django.db import migrations, models


def add_apply_guidance_stage(apps, schema_editor):
    """The evolve stage no longer switches the run's prompt, so a stored run needs the stage that does."""
    for run in apps.get_model("runs", "Run").objects.filter(finished_at=None):
        if "evolve" in run.stages:
            run.stages.insert(run.stages.index("evolve") + 1, "apply-guidance")
            run.save(update_fields=["stages"])


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0002_prediction_in_need'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='drafts_only',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='run',
            name='remaining_seconds',
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name='run',
            name='stage',
            field=models.CharField(choices=[('download', 'Get the local models'), ('read-marked', 'Read the first items'), ('draft', 'Get draft scores'), ('evolve', 'Learn guidance from the marks'), ('apply-guidance', 'Score again, if the guidance helps'), ('judge-marked', 'Check the judge against any marks'), ('read-rest', 'Read the rest'), ('judge-rest', 'Score with the judge'), ('fit', 'Work out the scores'), ('trial', 'Score the marked work')], max_length=20),
        ),
        migrations.RunPython(add_apply_guidance_stage, migrations.RunPython.noop),
    ]
