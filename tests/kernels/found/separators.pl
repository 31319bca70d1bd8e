# args: v=[1,2]
## no critic (RequireLocalizedPunctuationVars)
use v5.36;
use PerCUDA;

$, = '-';
$" = ':';

sub show :Kernel ($v) {
    say 0, @$v, "@$v";
    return;
}
