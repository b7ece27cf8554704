from django.urls import include, path

from annotation.api import annotating, tasks

in_task = [
    path("", tasks.TaskDetail.as_view(), name="task"),
    path("next/", annotating.Next.as_view(), name="next"),
    path("release/", annotating.Release.as_view(), name="release"),
    path("sheets/<int:drawing>/", annotating.Sheet.as_view(), name="sheet"),
    path("annotations/", annotating.OwnList.as_view(), name="annotations"),
    path("annotations/<int:drawing>/", annotating.OwnAnnotation.as_view(), name="annotation"),
    path("annotations/<int:drawing>/history/", annotating.OwnHistory.as_view(), name="annotation-history"),
]
urlpatterns = [
    path("tasks/<slug:task>/", include(in_task)),
]
