"""Imported only by the process that children are forked from, so that they all share one Django."""

import django

django.setup()
