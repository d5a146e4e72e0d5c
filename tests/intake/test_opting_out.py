"""Work that may be from a student who opted out reaches no model, however it is labelled."""

import pytest
from django.urls import reverse

from grader.intake import fixes
from grader.intake.loading import load_items
from grader.intake.roster import load_roster
from tests.support.runs import connect, run_to_the_end

CLASS_LIST = (
    "Student,ID,SIS User ID,SIS Login ID,Section\nAnn Roe,4821,S7001,aroe,P1\nHope Ito,4822,S7002,hito,P1\n"
)


@pytest.fixture
def opt_out(project, owner_client, save):
    def opted_out(class_list=CLASS_LIST):
        load_roster(project, save("class.csv", class_list))
        first = project.students.order_by("pk").first()
        owner_client.post(reverse("intake:student", args=[project.pk, first.pk]), {"action": "leave-out"})

    return opted_out


def states(project):
    return {item.work["text"]: item.state for item in project.items.all()}


@pytest.mark.parametrize("work_first", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("work.csv", "id,text\n4821,Hers.\n"),
        ("work.csv", "id,text\n004821,Hers.\n"),
        ("work.csv", "id,text\nAROE,Hers.\n"),
        ("work.csv", "student id,text\nS7001,Hers.\n"),
        ("work.csv", "student,text\n4821,Hers.\n"),
        ("work.csv", "id,name,text\n4821,Annie,Hers.\n"),
        ("work.csv", "email,text\naroe@school.example,Hers.\n"),
        ("4821.txt", "Hers."),
        ("essay_4821.txt", "Hers."),
    ],
)
def test_an_id_is_enough_to_leave_work_out(project, save, opt_out, name, content, work_first):
    if work_first:
        load_items(project, save(name, content))
    opt_out()
    load_items(project, save("other.csv", "id,text\n4822,Another's.\n"))
    if not work_first:
        assert "1 item left out" in str(load_items(project, save(name, content)))
    assert states(project) == {"Hers.": "excluded", "Another's.": "ready"}


def test_the_judge_gets_nothing_of_hers_and_no_name_from_a_row_with_only_an_id(
    project, save, opt_out, server
):
    opt_out()
    load_items(project, save("work.csv", "id,text\n4821,Her secret.\n4822,They call me Hope.\n"))
    connect(project, server)
    run_to_the_end(project)
    sent = str(server.calls)
    assert "They call me [name]." in sent and "secret" not in sent


def test_an_id_that_may_be_a_row_number_names_nobody_and_yields_to_a_name(project, save, opt_out):
    opt_out("id,name\n1,Ann Roe\n2,Ben Ito\n")
    load_items(project, save("work.csv", "id,name,text\n1,Cy Park,His.\n2,,Whose?\n"))
    assert set(project.items.values_list("name", "state")) == {("Cy Park", "ready"), ("", "ready")}


def test_work_that_could_be_either_namesakes_is_left_out(project, save, opt_out):
    opt_out("id,name\n4821,Ann Roe\n4822,Ann Roe\n")
    load_items(project, save("work.csv", "name,text\nAnn Roe,Whose?\n"))
    assert states(project) == {"Whose?": "excluded"}


def test_a_row_that_gains_her_name_later_is_left_out_then(project, save, opt_out):
    opt_out()
    load_items(project, save("work.csv", "id,text\nq1,Hers.\n"))
    load_items(project, save("work.csv", "id,name,text\nq1,Ann Roe,Hers.\n"))
    assert states(project) == {"Hers.": "excluded"}


def test_leaving_out_a_student_takes_all_their_rows(project, save):
    load_roster(project, save("class.csv", CLASS_LIST))
    load_items(project, save("one.csv", "id,name,text\nq1,Ann Roe,First.\n"))
    load_items(project, save("two.csv", "id,name,text\nq2,Ann Roe,Second.\nq3,Hope Ito,Third.\n"))
    fixes.set_left_out(project, project.items.get(key="q1"), True)
    assert states(project) == {"First.": "excluded", "Second.": "excluded", "Third.": "ready"}
