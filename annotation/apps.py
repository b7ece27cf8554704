from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.entries import mark_stale
        from annotation.starter import add_starter
        from drawings.signals import drawing_erased, drawings_changed
        from studies.signals import study_created

        study_created.connect(lambda study, **_: add_starter(study), weak=False)
        drawings_changed.connect(lambda study, **_: mark_stale(study.pk), weak=False)
        drawing_erased.connect(lambda drawing, **_: mark_stale(drawing.study_id), weak=False)
