from django.urls import path

from drawings.api import drawings, imports, variables

urlpatterns = [
    path("drawings/", drawings.DrawingList.as_view(), name="drawings"),
    path("drawings/edit/", drawings.BulkEdit.as_view(), name="drawings-edit"),
    path("drawings/<int:pk>/", drawings.DrawingDetail.as_view(), name="drawing"),
    path("drawings/<int:pk>/image/", drawings.DrawingImage.as_view(), name="drawing-image"),
    path("drawings/<int:pk>/unedited/", drawings.UneditedImage.as_view(), name="drawing-unedited"),
    path("uploads/", imports.Uploads.as_view(), name="uploads"),
    path("metadata/", imports.MetadataTable.as_view(), name="metadata"),
    path("metadata/waiting/", imports.WaitingRows.as_view(), name="waiting-rows"),
    path("variables/", variables.VariableList.as_view(), name="variables"),
    path("variables/<str:key>/", variables.VariableDetail.as_view(), name="variable"),
    path("variables/<str:key>/values/", variables.VariableValues.as_view(), name="variable-values"),
]
