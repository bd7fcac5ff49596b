"""`python -m menace_app`, for where the `menace-gym` command is not on the PATH."""

from menace_app.cli import main

if __name__ == "__main__":
    main()
