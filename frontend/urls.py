"""Each module of `frontend.views` ends with the addresses of its own pages."""

import pkgutil

from django.urls import include, path

from frontend import views

urlpatterns = [path("", include(f"{views.__name__}.{module.name}")) for module in pkgutil.iter_modules(views.__path__)]
