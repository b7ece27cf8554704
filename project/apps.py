from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "project"

    def ready(self) -> None:
        from project.celery import app

        # Otherwise other threads send their tasks to an unconfigured app, which accepts and never runs them.
        app.set_default()
