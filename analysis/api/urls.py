"""Each module of this package ends with the addresses of its own endpoints."""

import pkgutil

from django.urls import include, path

from analysis import api

modules = [module.name for module in pkgutil.iter_modules(api.__path__) if module.name != "urls"]
urlpatterns = [path("", include(f"{api.__name__}.{name}")) for name in modules]
