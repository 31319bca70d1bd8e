# args: word="12abc"
# error: "12abc" isn't numeric
use v5.36;
use PerCUDA;

sub twice :Kernel ($word) {
    return 2 * $word;    # <- error
}
