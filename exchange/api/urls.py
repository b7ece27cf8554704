from django.urls import path

from exchange.api import exports

urlpatterns = [path("export/<str:name>", exports.ExportFile.as_view(), name="export")]
