"""What the OpenAPI schema says of every endpoint, so that no view need repeat it."""

from typing import Any

ERROR = {
    "type": "object",
    "description": "Either `detail`, or the messages for each field at fault, by its name.",
    "properties": {"detail": {"type": "string"}},
    "additionalProperties": True,
}
ALWAYS = {
    "400": "The input cannot be used. Nothing was changed.",
    "401": "The token is missing, wrong or revoked.",
    "403": "The caller's role does not allow this.",
    "404": "There is no such thing, or the caller may not know of it.",
}
WITH_A_BODY = {"415": "The body's Content-Type is not one of those listed."}
ON_WRITING = {"507": "The server's disk is full. Nothing was saved."}
ON_RESULTS = {"409": "The run has no result yet."}


def add_common_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for path, operations in result["paths"].items():
        for method, operation in operations.items():
            errors = ALWAYS | (WITH_A_BODY if "requestBody" in operation else {})
            errors |= ON_WRITING if method != "get" else {}
            errors |= ON_RESULTS if path.partition("/runs/{id}/")[2] else {}
            for status, meaning in errors.items():
                operation["responses"].setdefault(status, {"description": meaning, "content": content})
    return result


def prefer_json(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """A form cannot hold the lists and objects of most bodies, so it is offered only for files."""
    for operations in result["paths"].values():
        for body in (operation.get("requestBody") for operation in operations.values()):
            if body and "application/json" in body["content"]:
                body["content"] = {"application/json": body["content"]["application/json"]}
    return result
