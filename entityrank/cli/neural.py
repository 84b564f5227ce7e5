import typer

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
