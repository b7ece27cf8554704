"""The participants' pages. A link needs no account, and reaches only its own participant's images.

Every step has the same address and the server picks the page, so the browser's history leads nowhere else.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from string import punctuation
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.crypto import salted_hmac

from experiments import pictures, places, taking
from experiments.models import LETTERS, Experiment, Participant, Trial, new_secret
from experiments.questions import NO_REPLY
from frontend.pages import signed_in_user
from limner.errors import InputError
from studies.access import LEADS, access_to

Stage = Participant.Stage
COOKIE_SECONDS = 180 * 24 * 3600
NOTICES = {
    "unknown": ("This link does not work", "Check that you have all of it, or ask whoever sent it to you."),
    "closed": ("This experiment is closed", "It is not taking answers at present. Thank you for your interest."),
    "full": ("This experiment is full", "It has all the participants that it needs. Thank you for your interest."),
    "busy": ("Many people are starting just now", "Please reload this page in a few minutes."),
    "withdrawn": ("You have withdrawn", "All your answers have been deleted. You can close this page."),
}


@dataclass
class Visit:
    experiment: Experiment
    preview: bool
    secret: str = ""
    participant: Participant | None = None

    @property
    def home(self) -> str:
        return reverse("preview-take" if self.preview else "take", args=[self.experiment.token])

    @property
    def cookie(self) -> str:
        return "limner_preview" if self.preview else "limner_participant"

    @property
    def is_open(self) -> bool:
        return self.preview or self.experiment.open

    def taking_part(self) -> Participant:
        if not (self.participant and self.is_open):
            raise Http404
        return self.participant

    def page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        shared = {"home": self.home, "preview": self.preview, "participant": self.participant}
        shared |= {"synthetic": self.experiment.synthetic, "trials": self.experiment.trials}
        if self.preview:
            shared["overview"] = reverse("experiment", args=[self.experiment.study.slug, self.experiment.pk])
        return render(request, f"taking/{name}.html", shared | context)

    def notice(self, request: HttpRequest, name: str) -> HttpResponse:
        return self.page(request, "notice", **_wording(name))


def _wording(notice: str) -> dict[str, str]:
    return dict(zip(("heading", "explanation"), NOTICES[notice], strict=True))


def take(request: HttpRequest, visit: Visit) -> HttpResponse:
    experiment, participant = visit.experiment, visit.participant
    if request.method == "POST":
        return _step(request, visit)
    if not participant and "withdrawn" in request.GET:
        return visit.notice(request, "withdrawn")
    if not visit.is_open:
        return visit.notice(request, "closed")
    if not participant:
        return _consent(request, visit)
    if participant.stage == Stage.QUESTIONS:
        return visit.page(request, "questions", questions=experiment.questions, no_reply=NO_REPLY)
    if participant.stage == Stage.BRIEFING:
        gallery = [
            (letter, [f"{visit.home}examples/{group}/{place}/" for place in range(len(drawings))])
            for group, (letter, drawings) in enumerate(zip(LETTERS, taking.gallery(participant), strict=False))
        ]
        return visit.page(request, "briefing", gallery=gallery)
    if taking.trials_left(participant):
        return visit.page(request, "trials", letters=LETTERS[: len(experiment.classes)])
    return visit.page(request, "end", score=taking.score(participant))


def _consent(request: HttpRequest, visit: Visit) -> HttpResponse:
    if not visit.preview and places.is_full(visit.experiment):
        return visit.notice(request, "full")
    if not visit.preview and places.is_busy(visit.experiment):
        return visit.notice(request, "busy")
    if not taking.trial_pools(visit.experiment):
        return visit.notice(request, "closed")
    response = visit.page(request, "consent", consent=visit.experiment.consent)
    # Given before they agree, so that a double click enrols them once.
    safety: dict[str, Any] = {"httponly": True, "samesite": "Lax", "secure": settings.SESSION_COOKIE_SECURE}
    response.set_cookie(visit.cookie, visit.secret or new_secret(), COOKIE_SECONDS, path=visit.home, **safety)
    return response


def _step(request: HttpRequest, visit: Visit) -> HttpResponse:
    step, participant = request.POST.get("step"), visit.participant
    response = redirect(visit.home + ("?withdrawn" if step == "withdraw" and participant else ""))
    if not participant:
        if step == "consent" and visit.secret:
            taking.start(visit.experiment, visit.secret, preview=visit.preview)
    elif step == "withdraw":
        places.withdraw(participant)
        response.delete_cookie(visit.cookie, visit.home)
    elif step == "hand-over" and participant.stage == Stage.END:
        response.delete_cookie(visit.cookie, visit.home)
    elif step == "reply" and visit.is_open:
        taking.reply(participant, [request.POST.get(f"q{at}", "") for at in range(len(visit.experiment.questions))])
    elif step == "begin" and visit.is_open:
        taking.begin_trials(participant)
    return response


class AnswerForm(forms.Form):
    number = forms.IntegerField()
    place = forms.IntegerField()
    milliseconds = forms.IntegerField()


def trials(request: HttpRequest, visit: Visit) -> HttpResponse:
    """How far the participant is. A POST first records an answer, and never says whether it was right."""
    participant = visit.taking_part()
    if request.method == "POST":
        if not (form := AnswerForm(request.POST)).is_valid():
            return JsonResponse({"detail": "An answer needs a number, a place and its milliseconds."}, status=400)
        try:
            taking.answer(participant, **form.cleaned_data)
        except InputError as error:
            return JsonResponse({"detail": str(error)}, status=400)
        except taking.OutOfTurnError:
            return JsonResponse({"detail": "That is not the current trial."}, status=409)
    left, answered = taking.trials_left(participant), participant.trials.exclude(chosen=None).count()
    ahead = [{"number": trial.number, "images": _addresses(visit, trial)} for trial in left[: taking.AHEAD]]
    return JsonResponse({"answered": answered, "total": answered + len(left), "trials": ahead})


def _addresses(visit: Visit, trial: Trial) -> list[str]:
    """They change with a new mask, so that an image loaded ahead is not shown without it. They tell nothing else."""
    stamps = [drawing.edit_stamp for drawing in taking.shown_in(trial)]
    version = salted_hmac("trial", f"{trial.pk} {stamps}", algorithm="sha256").hexdigest()[:12]
    return [f"{visit.home}trials/{trial.number}/{place}/?v={version}" for place in range(len(stamps) or 1)]


def trial_image(request: HttpRequest, visit: Visit, number: int, place: int) -> HttpResponse:
    drawing = taking.trial_drawing(visit.taking_part(), number, place)
    return HttpResponse(pictures.trial_picture(drawing), "image/jpeg")


def example(request: HttpRequest, visit: Visit, group: int, place: int) -> HttpResponse:
    try:
        drawing = taking.gallery(visit.taking_part())[group][place]
    except IndexError:
        raise Http404 from None
    return HttpResponse(
        (pictures.trial_picture if "large" in request.GET else pictures.thumbnail)(drawing), "image/jpeg"
    )


def _by_link(route: str, view: Callable[..., HttpResponse], name: str) -> list[URLPattern]:
    """The view for participants, and for a lead's preview, which works while the experiment is closed."""

    def reached(*, preview: bool) -> Callable[..., HttpResponse]:
        @wraps(view)
        def checked(request: HttpRequest, token: str, **arguments: Any) -> HttpResponse:
            # In a message, a link often picks up the bracket or the full stop that follows it.
            if not (experiment := Experiment.objects.filter(token=token.rstrip(punctuation + "”’» ")).first()):
                return render(request, "taking/notice.html", _wording("unknown"), status=404)
            if preview:
                access_to(experiment.study.slug, signed_in_user(request), LEADS)
            visit = Visit(experiment, preview)
            if token != experiment.token:
                return redirect(visit.home)
            visit.secret = request.COOKIES.get(visit.cookie, "")
            visit.participant = taking.participant_with(experiment, visit.secret, preview=preview)
            return view(request, visit, **arguments)

        return checked

    return [
        path(f"take/<slug:token>/preview/{route}", reached(preview=True), name=f"preview-{name}"),
        path(f"take/<path:token>/{route}", login_not_required(reached(preview=False)), name=name),
    ]


urlpatterns = [
    *_by_link("trials/", trials, "trials"),
    *_by_link("trials/<int:number>/<int:place>/", trial_image, "trial-image"),
    *_by_link("examples/<int:group>/<int:place>/", example, "example"),
    *_by_link("", take, "take"),  # last, since it also answers every mangled link
]
