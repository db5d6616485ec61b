"""What each part of the position loop earns on `helix-gusts`, and the position paper's table. About three minutes."""

from smc_rl_control.design import load_design
from smc_rl_control.learn.position import train_position
from smc_rl_control.learn.position_paper import compare_six_axis
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate

EPISODES = 1000


def main() -> None:
    base, scenario = load_design("anfis"), load_scenario("helix-gusts")
    print("| Switching | Force estimate | RMSE, m | Mean error, m | Chatter, m/s³ | Diverged |")
    for estimate in False, True:
        for switching in "fixed", "boundary", "anfis":
            design = train_position(base, scenario, switching=switching, estimate=estimate)
            seen = simulate(design, scenario, EPISODES, seed=1)
            figures = f"{seen.rms_error:.4f} | {seen.mean_error:.4f} | {seen.chatter:.2f} | {seen.diverged}"
            print(f"| {switching} | {'yes' if estimate else 'no'} | {figures} |", flush=True)

    print("\n| Six-axis controller | Air | RMSE x, y, z, m | MSE, m² | MAE, m | Chatter, m/s³ |")
    for controller, weather, _, seen, _ in compare_six_axis():
        errors = " | ".join(", ".join(f"{value:.2g}" for value in each) for each in (seen.rmse, seen.mse, seen.mae))
        print(f"| {controller} | {weather} | {errors} | {seen.chatter:.1f} |")


if __name__ == "__main__":
    main()
