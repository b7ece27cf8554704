"""What the card that launches a classification needs."""

from django import template

from learning.targets import targets_for

register = template.Library()
register.simple_tag(targets_for, name="prediction_targets")
