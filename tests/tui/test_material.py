from tui.material import files_in


def test_a_folder_stands_for_its_files_but_not_what_the_system_keeps_in_it(tmp_path):
    own = ["a.txt", "thumbs.db.txt", "week 2/b.docx"]
    for name in [*own, ".DS_Store", "week 2/~$b.docx", "Thumbs.db", "week 2/desktop.ini", "__MACOSX/a.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert files_in([tmp_path]) == [tmp_path / name for name in own]
