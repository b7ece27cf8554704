"""Synthetic children's drawings of god, with their variables and true marks, for the demo and for tests.

No child drew these, and they say nothing about any real country or school. The planted effects are:

- Age: older children draw god higher on the page, and less often as a human. Their figures are more complete.
- Country: each has its own box of crayons and favourite styles, so the colours differ.
- Context: human gods from religious schools more often have a halo and wings (accessories, ``A2``).
  These belong to the god's box, so they also make it a little larger.
- School: each leans towards one style, so drawings from one school are not independent.
- Sex and handedness are related to nothing.

The styles are a meadow, a blue heaven, a golden glory, a night sky, a portrait on bare paper and a pencil sketch.
A few sheets are blank, a few have no god or two, and a few are on tinted, unevenly lit paper.
"""

from limner.synthetic.composition import SyntheticDrawing, synthetic_drawing

__all__ = ["SyntheticDrawing", "synthetic_drawing"]
