"""What holds for every request, to pages and API alike."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

View = Callable[[HttpRequest], HttpResponse]


def private_responses(get_response: View) -> View:
    """Children's data stays out of caches, unless a view says otherwise."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def addresses_without_nul(get_response: View) -> View:
    """PostgreSQL raises an error when asked to look for text with a NUL in it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "%00" in request.get_full_path():
            return JsonResponse({"detail": "An address cannot hold a NUL character."}, status=400)
        return get_response(request)

    return middleware
