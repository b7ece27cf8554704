from django.urls import include, path

from annotation.api import agreement, annotating, codebook, tasks

in_task = [
    path("", tasks.TaskDetail.as_view(), name="task"),
    path("progress/", tasks.Progress.as_view(), name="task-progress"),
    path("holds/", tasks.Holds.as_view(), name="holds"),
    path("work/", tasks.WorkList.as_view(), name="work"),
    path("work/<int:annotation>/flag/", tasks.Flag.as_view(), name="flag"),
    path("next/", annotating.Next.as_view(), name="next"),
    path("release/", annotating.Release.as_view(), name="release"),
    path("sheets/<int:drawing>/", annotating.Sheet.as_view(), name="sheet"),
    path("annotations/", annotating.OwnList.as_view(), name="annotations"),
    path("annotations/<int:drawing>/", annotating.OwnAnnotation.as_view(), name="annotation"),
    path("annotations/<int:drawing>/history/", annotating.OwnHistory.as_view(), name="annotation-history"),
    path("agreement/", agreement.Figures.as_view(), name="agreement"),
    path("agreement.csv", agreement.FiguresCsv.as_view(), name="agreement-csv"),
    path("disagreements/", agreement.Disagreements.as_view(), name="disagreements"),
    path("adjudications/<int:drawing>/", agreement.Adjudication.as_view(), name="adjudication"),
    path("adjudications/<int:drawing>/history/", agreement.AdjudicationHistory.as_view(), name="adjudication-history"),
    path("adjudications/<int:drawing>/ratings/", agreement.Ratings.as_view(), name="ratings"),
    path("adjudications/<int:drawing>/return/", agreement.SendBack.as_view(), name="send-back"),
]
urlpatterns = [
    path("tasks/", tasks.TaskList.as_view(), name="tasks"),
    path("tasks/<slug:task>/", include(in_task)),
    path("codebook/", codebook.CodebookImport.as_view(), name="codebook-import"),
    path("codebook.csv", codebook.CodebookCsv.as_view(), name="codebook-csv"),
    path("codebook.xlsx", codebook.CodebookXlsx.as_view(), name="codebook-xlsx"),
    path("items/", codebook.ItemList.as_view(), name="items"),
    path("items/<str:code>/", codebook.ItemDetail.as_view(), name="item"),
]
