from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0003_mark_that_teaches'),
        ('runs', '0001_initial'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='prediction',
            index=models.Index(condition=models.Q(models.Q(('flags', ''), _negated=True), ('priority__gte', 3.0), _connector='OR'), fields=['fit', 'priority', 'item', 'flags'], name='prediction_in_need'),
        ),
    ]
