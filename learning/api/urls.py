from django.urls import path

from learning.api import items, predictions

urlpatterns = [
    path("runs/<int:pk>/predictions/", predictions.PredictionList.as_view(), name="run-predictions"),
    path("runs/<int:pk>/choices/", predictions.ChoiceList.as_view(), name="run-choices"),
    path("runs/<int:pk>/predictions.csv", predictions.PredictionTable.as_view(), name="run-predictions-table"),
    path("runs/<int:pk>/label/", predictions.Label.as_view(), name="run-label"),
    path("preference-items/", items.ItemList.as_view(), name="preference-items"),
    path("preference-items/<int:pk>/", items.ItemDetail.as_view(), name="preference-item"),
    path("preference-items/generate/", items.Generate.as_view(), name="preference-items-generate"),
]
