"""What the apps above need to hear. Signals are sent inside the transaction that makes the change."""

from django.dispatch import Signal

study_created = Signal()
"""Sent with `study`."""
