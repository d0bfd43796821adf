"""python -m db.intake FOLDER"""

from pathlib import Path

import click

from db.intake.run import carry_over


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Rewrite the CSV files in db/ from the published figures in FOLDER."""
    db_folder = Path(__file__).parent.parent
    for name, table in carry_over(folder, db_folder).items():
        table.to_csv(db_folder / f"{name}.csv", index=False, float_format="%.15g", lineterminator="\n")
        click.echo(f"{name}.csv: {len(table):,} rows")


main()
