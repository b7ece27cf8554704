from django.urls import path

from exchange.api import exports, imports

urlpatterns = [
    path("export/<str:name>", exports.ExportFile.as_view(), name="export"),
    path("export/<str:name>/summary/", exports.ExportSummary.as_view(), name="export-summary"),
    path("annotation-imports/", imports.AnnotationImport.as_view(), name="annotation-imports"),
    path("restore/", imports.StudyRestore.as_view(), name="study-restore"),
]
