"""`python -m smc_rl_control` is `smc-rl`."""

from smc_rl_control.cli.main import main

if __name__ == "__main__":
    main()
