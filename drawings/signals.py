"""What the apps above need to hear. Signals are sent inside the transaction that makes the change."""

from django.dispatch import Signal

drawings_changed = Signal()
"""Sent with `study` when drawings were added, edited, excluded or erased, or their variables changed."""

drawing_erased = Signal()
"""Sent with `drawing`, just before its row is deleted. Receivers remove all that was made from it."""

variable_deleted = Signal()
"""Sent with `variable`, once its values have left the drawings. Receivers remove the copies that they keep.

It alone is sent outside a transaction, so that receivers can write a little at a time. The variable's row goes last,
which leaves it to be deleted again if one of them fails.
"""
