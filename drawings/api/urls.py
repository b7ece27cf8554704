from django.urls import path

from drawings.api import drawings

urlpatterns = [
    path("drawings/", drawings.DrawingList.as_view(), name="drawings"),
    path("drawings/<int:pk>/", drawings.DrawingDetail.as_view(), name="drawing"),
    path("drawings/<int:pk>/image/", drawings.DrawingImage.as_view(), name="drawing-image"),
]
