"""Who may reach each route, by its name. A new route must be added here, or the walk fails."""

PUBLIC = "sign-in sign-out first-account invitation set-password health editor-user api:unknown"
SIGNED_IN = "studies account change-password import-study api:studies api:study-restore api:schema api:docs"
# An experiment's link is its participants' key. A preview needs a lead as well.
BY_LINK = "take trials trial-image example"
PREVIEWS = "preview-take preview-trials preview-trial-image preview-example"

# Within a study: who may GET.
READABLE = {
    ("lead", "annotator", "viewer"): "dashboard api:study api:drawings api:drawing api:drawing-image",
    ("lead", "annotator"): """
        annotate api:tasks api:task api:sheet api:annotations api:annotation api:annotation-history
    """,
    ("lead", "viewer"): """
        gallery gallery-values drawing api:variables api:variable api:variable-values
        api:drawing-features api:drawing-mask
        runs run run-left-out run-against api:runs api:run api:run-map api:run-drawings api:run-drawing
        api:run-left-out api:run-pictures api:run-clusters api:run-cluster-mean api:run-overlap
        api:run-points api:run-report api:run-bundle api:run-figures api:comparison-figures api:comparison-group-figures
        compare compare-groups compare-sample api:comparison api:comparison-choices api:comparison-table
        api:comparison-groups api:comparison-mean-image api:sample api:sample-csv api:comparison-measuring
        models model model-drawings api:run-predictions api:run-choices api:run-predictions-table
    """,
    ("lead",): """
        members settings jobs log api:members api:invitations api:log api:jobs api:job
        import import-notes variables api:drawing-unedited api:waiting-rows
        codebook new-item import-codebook item api:codebook-csv api:codebook-xlsx api:items api:item
        tasks new-task task work task-settings api:task-progress api:work
        agreement disagreements adjudicate adjudicated-drawing api:agreement api:agreement-csv api:disagreements
        api:adjudication api:adjudication-history api:ratings
        new-run compare-nesting api:nesting
        export import-annotations api:export api:export-summary
        experiments new-attribution new-design-judgement experiment experiment-images experiment-results
        api:experiments api:experiment api:experiment-images api:participants api:experiment-results
        api:experiment-trials new-model preference-items api:preference-items
    """,
    (): """
        change-job api:member api:job-cancel api:job-retry
        api:drawings-edit api:uploads api:metadata
        api:holds api:flag api:next api:release api:send-back api:codebook-import
        preview-run launch-preset rename-run delete-run api:run-cluster api:run-cancel api:run-again api:run-preview
        api:annotation-imports api:participant
        label-drawings delete-model api:run-label api:preference-item api:preference-items-generate
    """,
}
READERS = {name: roles for roles, names in READABLE.items() for name in names.split()}

# Every other method is for leads, apart from these.
ANNOTATORS_MAY = {("api:next", "POST"), ("api:release", "POST"), ("api:annotation", "PUT")}
