"""Read the clues to numeric labels: does the table have noise, and if so which labels are wrong?

No formula fits the tails of real labels, so two small networks have learned the answers from thousands of tables with
known noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from noisefilter.scoring.auto.clues import MOST_ROWS, Clues
from noisefilter.scoring.auto.networks import WEIGHTS, Network, Networks, output

# The chance of noise from which it is acted on. About one clean table in a hundred reaches it.
PROVEN = 0.95
# The network is timid where the mixture is sure, so this share of the mixture's log-odds adds to its own.
MIXTURE_SAY = 0.3
# Within this log-likelihood for each doubted row, heavy tails fit the labels as well as noise does.
TIE = 0.03
# The network can miss errors that are few or all on one side. Their log-likelihood proves them, in all and for each.
BLATANT_GAIN, BLATANT_GAIN_EACH = 20, 3
# They must be a handful, or else a minority that lies this many usual ranges away. Others can be a second hump.
HANDFUL, MINORITY, FAR_OUT = 0.005, 0.15, 0.8
# Of the rows, at each end of the predictions.
END_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class NumberReader(Networks):
    wrong: Network
    noisy: Network

    shipped = WEIGHTS / "numbers.npz"

    def log_odds_wrong(self, clues: Clues) -> np.ndarray:
        """Supposing that the table has noise."""
        return output(self.wrong, side_by_side(clues)).astype(float) + MIXTURE_SAY * clues["doubt"]

    def proves_noise(self, clues: Clues, gain: float) -> bool:
        """`gain` is the log-likelihood per row that noise adds to a clean account."""
        # A clear loss is no tie: gross errors can defeat both accounts.
        if abs(gain) < TIE * expit(self.log_odds_wrong(clues)).mean():
            return False
        return bool(expit(output(self.noisy, self.summary(clues, gain))) > PROVEN) or _is_blatant(clues, gain)

    def summary(self, clues: Clues, gain: float) -> np.ndarray:
        """Describe the doubted rows."""
        chance, is_high = expit(self.log_odds_wrong(clues)), clues["side"] > 0
        n_rows, sureness = min(len(chance), MOST_ROWS), chance**2 + 1e-9
        shares = sureness / sureness.sum()
        # Noise strikes low and high predictions alike, and goes both ways. Natural surprises rarely do.
        rank, upward = clues["rank of the prediction"] / clues["side"], shares @ is_high
        ends = [rank <= np.quantile(rank, END_SHARE), rank >= np.quantile(rank, 1 - END_SHARE)]
        downs, ups = np.array([[(shares * way)[end].mean() for end in ends] for way in (~is_high, is_high)]) * len(rank)
        evenness = [min(upward, 1 - upward), *np.sort(downs + ups), min(downs[0], ups[1]), min(downs[1], ups[0])]
        counts = [np.mean(chance > sure) * n_rows for sure in (0.5, 0.9, 0.99)]
        sizes = [np.log(chance.mean() + 1e-3), sureness.sum() / (chance.sum() + 1e-3), np.median(clues["vagueness"])]
        gains = np.arcsinh([100 * gain, n_rows * gain / 5])
        return np.concatenate(
            [shares @ side_by_side(clues), np.log(np.add(evenness, 0.02)), np.log1p(counts), sizes, gains]
        )


def _is_blatant(clues: Clues, gain: float) -> bool:
    is_doubted = clues["doubt"] > 0
    share = float(is_doubted.mean())
    if not 0 < share < MINORITY or gain <= max(BLATANT_GAIN / len(is_doubted), BLATANT_GAIN_EACH * share):
        return False
    return share < HANDFUL or bool(np.median(clues["displacement"][is_doubted]) > np.log(FAR_OUT))


def side_by_side(clues: Clues) -> np.ndarray:
    return np.array(list(clues.values())).T
