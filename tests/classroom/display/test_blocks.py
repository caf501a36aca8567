from ucat.classroom.display.blocks import filled_table, number_column, text_column


def test_a_column_is_blank_only_for_none_and_goes_if_it_is_all_blank():
    columns = [
        number_column("Score", lambda score: score, "{:.1f}".format),
        text_column("Note", lambda score: ""),
    ]
    table = filled_table(columns, [2, 0, None])
    assert [column.title for column in table.columns] == ["Score"]
    assert [table.cells(row) for row in table.rows] == [["2.0"], ["0.0"], [""]]
