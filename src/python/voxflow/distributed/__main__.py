from ._command import main

# Workers import this module again when they start.
if __name__ == "__main__":
    main()
