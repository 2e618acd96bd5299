import nbformat

from fuzzygrain.cli import main


def test_the_student_edition_has_no_solution_and_no_verdict_on_one(checkout):
    path = checkout.add("01_a", ("exercise", "x = ..."), ("solution", "x = 4242"), ("check", "check(x)"), "1")
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells[-2:]:
        cell.outputs, cell.execution_count = [nbformat.v4.new_output("stream", text="shown")], 7
    nbformat.write(notebook, path)

    assert main(["notebooks", "my checkout/teacher"]) == 0
    assert checkout.read("teacher/01_a.ipynb") == notebook
    assert main(["notebooks", "my checkout/student", "--student"]) == 0
    cells = checkout.read("student/01_a.ipynb").cells[2:]
    assert [(cell.source, len(cell.outputs)) for cell in cells] == [("x = ...", 0), ("check(x)", 0), ("1", 1)]


def test_a_check_is_folded_because_it_holds_the_answer(checkout):
    checkout.add("01_a", ("exercise", "x = ..."), ("check", "check(x, 42)"))
    assert main(["notebooks", "my checkout/student", "--student"]) == 0
    cells = checkout.read("student/01_a.ipynb").cells[2:]
    assert [cell.metadata.get("jupyter") for cell in cells] == [None, {"source_hidden": True}]


def test_a_students_work_is_never_overwritten(checkout, capsys):
    checkout.add("01_a", "x = ...")
    command = ["notebooks", "my checkout/course"]
    assert main(command) == main(command) == 0
    checkout.write("course/01_a.ipynb", checkout.files()["course/01_a.ipynb"].decode().replace("...", "42"))
    checkout.add("02_b")
    before = checkout.files()
    assert main(command) == 1
    assert "01_a.ipynb" in capsys.readouterr().err
    assert checkout.files() == before
