# args: v=[4,0,-9,2.5]
## no critic (ProhibitPackageVars, RequireCheckingReturnValueOfEval, RequireCarping)
use v5.36;
use feature 'try';
no warnings 'experimental::try';    ## no critic (ProhibitNoWarnings)
use PerCUDA;

our $level = 0;

sub checked ($value) {
    local $level = $level + 1;
    die { code => $value } if $value < 0;
    die "zero\n"           if $value == 0;
    die "$value is a fraction" if $value != int $value;
    return $value, $level;
}

sub root_or_zero ($value) {
    try { return sqrt $value }
    catch ($error) { return 0 }
}

sub caught_errors :Kernel ($v) {
    my @log;
    for my $value (@$v) {
        push @log, eval { 1 / $value } // 'none', index($@, 'Illegal division by zero at ');
        my @got = eval { return checked($value) if $value != 4; (1, 2, 3) };
        push @log, scalar @got, $level, ref $@ ? $@->{code} : $@ ? 'text' : 'fine';
        try {
            eval { checked(int $value); 1 } or die $@;
            next if $value == 4;
            push @log, 7 % ($value - 2);
        }
        catch ($error) {
            push @log, ref $error ? $error->{code} : substr $error, 0, 4;
        }
        push @log, root_or_zero($value);
    }
    return @log;
}
