"""What holds for every request, to pages and API alike."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

View = Callable[[HttpRequest], HttpResponse]

# Plotly needs inline styles and data: or blob: images. Nothing may reach another host.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def private_responses(get_response: View) -> View:
    """Headers that keep children's data inside the site."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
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
