"""Who may use each route, written out apart from the code that enforces it. A new route needs a line here."""

ANYONE, SIGNED_IN, ADMIN = "anyone", "signed in", "admin"
VIEWER, REVIEWER, OWNER = "viewer", "reviewer", "owner"


def each(names, read, change):
    return dict.fromkeys(names.split(), (read, change))


# By URL name: who may read (GET) and who may change (POST). None: the route has no such use.
PAGES = {
    **each("health api:unknown accounts:sign_in accounts:link projects:join", ANYONE, ANYONE),
    **each("accounts:sign_out accounts:revoke_token sample", None, SIGNED_IN),
    **each("accounts:profile accounts:tokens projects:new exports:import_grader", SIGNED_IN, SIGNED_IN),
    **each("projects:home api:docs api:schema", SIGNED_IN, None),
    **each("accounts:people judges:add_connection judges:connection", ADMIN, ADMIN),
    **each("judges:connections", ADMIN, None),
    **each("accounts:change_person judges:list_models judges:test_connection", None, ADMIN),
    **each("judges:copy_connection judges:delete_connection", None, ADMIN),
    **each("projects:rubric", VIEWER, OWNER),
    **each("projects:settings", OWNER, OWNER),
    **each("projects:delete projects:delete_item projects:change_member", None, OWNER),
    **each("projects:invite projects:withdraw_invitation", None, OWNER),
    **each("intake:items", VIEWER, None),
    **each("intake:item", VIEWER, OWNER),
    **each("intake:paste intake:upload intake:missing_work intake:rubric", OWNER, OWNER),
    **each("intake:add intake:student intake:dismiss_import", None, OWNER),
    **each("judges:choose judges:consent runs:trial", OWNER, OWNER),
    **each("runs:overview runs:live", VIEWER, None),
    **each("runs:guidance", VIEWER, OWNER),
    **each(
        "runs:start runs:pause runs:resume runs:skip runs:cancel runs:retry_failed runs:score_unjudged",
        None,
        OWNER,
    ),
    **each("review:results review:history review:item review:replies", VIEWER, None),
    **each("review:mark review:meter review:second review:audit review:sitting", REVIEWER, None),
    **each("review:grade review:rewrite review:feedback", REVIEWER, None),
    **each("review:queue review:confident", REVIEWER, REVIEWER),
    **each("review:next review:save review:retake_skipped review:undo review:undo_bulk", None, REVIEWER),
    **each("reports:trust reports:summary reports:verdict reports:verdict_file", VIEWER, None),
    **each("reports:spot_check", None, REVIEWER),
    **each("reports:draw_audit", None, OWNER),
    **each("exports:index exports:results_jsonl exports:results_csv exports:results_xlsx", VIEWER, None),
    **each("exports:grades_csv exports:grades_xlsx exports:canvas_rubric", VIEWER, None),
    **each("exports:feedback_sheets exports:grader_file", VIEWER, None),
    **each("exports:gradebook", VIEWER, VIEWER),
    **each("exports:use_grader", None, VIEWER),
    **each("exports:freeze exports:release_grader", None, OWNER),
}

# By method and path, where "~" stands for /projects/{project_id}.
API = {
    **dict.fromkeys(["GET /projects", "POST /projects", "POST /graders/import"], SIGNED_IN),
    **dict.fromkeys(["GET ~", "GET ~/items", "GET ~/marks", "GET ~/runs", "GET ~/runs/{run_id}"], VIEWER),
    **dict.fromkeys(["GET ~/results", "GET ~/fit", "GET ~/audits", "GET ~/verdict"], VIEWER),
    **dict.fromkeys(["GET ~/graders", "GET ~/graders/{grader_id}"], VIEWER),
    **dict.fromkeys(["POST ~/marks", "DELETE ~/marks/{mark_id}"], REVIEWER),
    **dict.fromkeys(["DELETE ~", "POST ~/items", "DELETE ~/items", "GET ~/judge", "PUT ~/judge"], OWNER),
    **dict.fromkeys(["GET ~/estimate", "POST ~/runs", "POST ~/runs/{run_id}/{action}"], OWNER),
    **dict.fromkeys(["POST ~/audits", "POST ~/graders"], OWNER),
}
