"""A body that works in the `world`, for each call that needs one. Random bodies seldom get past the first check."""

from tests.pictures import scan

USABLE = {
    "api:studies": {"slug": "new", "name": "New"},
    "api:members": {"user": "second", "role": "viewer"},
    "api:invitations": {"role": "viewer"},
    "api:items": {"code": "NEW", "name": "New", "kind": "choice", "options": ["a", "b"]},
    "api:tasks": {"slug": "new", "name": "New", "items": ["GOD"]},
    "api:drawings-edit": {"filter": {}, "publishable": True},
    "api:annotation": {"revision": 1, "status": "draft"},
    "api:adjudication": {"revision": 0, "status": "draft"},
    "api:release": {"drawings": []},
    "api:nesting": {"levels": []},
    "api:runs": {"blocks": {"colour": 1}},
    "api:run": {"name": "New"},
    "api:run-cluster": {"name": "New"},
    "api:run-preview": {"blocks": {"colour": 1}},
    "api:experiments": {"kind": "attribution", "name": "New", "variable": "sex", "consent": "Yes"},
}
FILES = {
    "api:drawings": scan(99),
    "api:uploads": [scan(99)],
    "api:metadata": b"file,sex\nnew.png,f\n",
    "api:codebook-import": b"code,name,kind\nNEW,New,box\n",
}
