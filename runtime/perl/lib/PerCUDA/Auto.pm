package PerCUDA::Auto;

use v5.36;

use PerCUDA ();

sub import ($) {
    delete $^H{'PerCUDA::Auto/off'};
    PerCUDA::Glue::hook_everything() if ($ENV{PERCUDA_ENGINE} // q{}) ne 'perl';
    return;
}

sub unimport ($) {
    $^H{'PerCUDA::Auto/off'} = 1;    ## no critic (RequireLocalizedPunctuationVars): perl scopes it
    return;
}

1;
