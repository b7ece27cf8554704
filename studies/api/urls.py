from django.urls import include, path

from studies.api import jobs, studies

in_study = [
    path("", studies.StudyDetail.as_view(), name="study"),
    path("members/", studies.MemberList.as_view(), name="members"),
    path("members/<str:name>/", studies.MemberDetail.as_view(), name="member"),
    path("invitations/", studies.InvitationList.as_view(), name="invitations"),
    path("log/", jobs.Log.as_view(), name="log"),
    path("jobs/", jobs.JobList.as_view(), name="jobs"),
    path("jobs/<int:pk>/", jobs.JobDetail.as_view(), name="job"),
    path("jobs/<int:pk>/cancel/", jobs.JobCancel.as_view(), name="job-cancel"),
    path("jobs/<int:pk>/retry/", jobs.JobRetry.as_view(), name="job-retry"),
]
urlpatterns = [
    path("studies/", studies.StudyList.as_view(), name="studies"),
    path("studies/<slug:slug>/", include(in_study)),
]
