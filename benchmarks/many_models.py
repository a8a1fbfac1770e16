"""Twenty models beside one, on a million rows. The two commands take turns, so that both meet the same machine."""

import json

from timing import REPORTGEN, in_own_process, median, once, print_row

_RUNS = 21


def main() -> None:
    inputs = [json.loads(in_own_process(f"cases.prepared('models', {count}, 10**6)"))[0] for count in (1, 20)]
    turns = [[once([REPORTGEN, *files]) for files in inputs] for _ in range(_RUNS)]
    one, twenty = (median(list(own)) for own in zip(*turns, strict=True))
    print_row("One model", "Twenty models", "Ratio", "Peak memory")
    print_row(*["--:"] * 4)
    ratio = twenty.seconds / one.seconds
    print_row(f"{one.seconds:.2f} s", f"{twenty.seconds:.2f} s", f"{ratio:.2f}", f"{twenty.gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
