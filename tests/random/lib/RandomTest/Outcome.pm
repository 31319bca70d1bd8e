package RandomTest::Outcome;

# Runs a program's kernel, in perl itself or through PerCUDA. An outcome is a hash:
#
#   after           each value in the arguments and in what is returned, as lines of text
#   before          if it died, the same for the arguments as they were
#   near            the second argument, for results of library functions, which may differ by a few ulps
#   printed         the text that it printed
#   error           what it died of
#   warnings        what perl warned of
use v5.36;

use Exporter     qw(import);
use List::Util   qw(any);
use Scalar::Util qw(blessed looks_like_number refaddr);
use Symbol       qw(delete_package);

use PerCUDA ();

# Its folder cannot be in @INC, since it also holds a stand-in for the module.
require(__FILE__ =~ s{Outcome[.]pm \z}{../../../kernels/support/stand_in/PerCUDA/StoredRow.pm}rx);

our @EXPORT_OK = qw(outcome_in_perl outcome_on_engine);

my $SECONDS_FOR_PERL = 5;    # It takes milliseconds, unless it fills the memory.

my $packages = 0;

sub stored ($data, %option) {
    return [ map { stored($_, %option) } @$data ] if ref $data->[0];
    tie my @row, 'PerCUDA::StoredRow', $option{type}, $data;    ## no critic (ProhibitTies)
    return \@row;
}

# Every digit counts, but not whether perl holds them as an integer or a double. False is 0 in a grid's arrays.
sub shown ($value, $keeps_spelling) {
    no warnings 'experimental::builtin';
    return 'undef' if !defined $value;
    return $value ? 'true' : 'false' if builtin::is_bool($value) && $keeps_spelling;
    return 0 + $value if builtin::is_bool($value);
    return $value == 0 ? 0 : sprintf '%.17g', $value if builtin::created_as_number($value) && abs $value < 1e15;
    my $text = "$value";
    my $is_spelt = $keeps_spelling && builtin::created_as_string($value) && looks_like_number($value) && $text ne q{} . (0 + $value);
    return "'$text'" if $is_spelt || !looks_like_number($value);
    return 0         if $value == 0;
    return $text     if $text =~ /\A -? [1-9] \d* \z/x && abs $value >= 1e15;
    return sprintf abs $value <= 2**64 && $value == int $value ? '%.0f' : '%.17g', $value;
}

sub lines_for ($place, $value, $keeps_spelling, $places) {
    return "$place is " . shown($value, $keeps_spelling) if !ref $value;
    my $first = $places->{ refaddr $value } //= [ $place, $value ];
    return "$place is $first->[0]" if $first->[0] ne $place;
    my $items = blessed $value ? $value->to_perl : $value;
    return "$place is " . join q{ }, '[', (map { shown($_, $keeps_spelling) } @$items), ']'
      if ref $items eq 'ARRAY' && !any { ref } @$items;
    return "$place has " . @$items, map { lines_for("$place\[$_]", $items->[$_], $keeps_spelling, $places) } keys @$items
      if ref $items eq 'ARRAY';
    return map { lines_for("$place\{$_}", $items->{$_}, $keeps_spelling, $places) } sort keys %$items;
}

# A typed array that is changed may stay so after an error.
sub lines_that_an_error_keeps ($arguments) {
    return [ lines_for('arguments', [ map { blessed $_ ? 0 : $_ } @$arguments ], 1, {}) ];
}

sub call_cells ($kernel, $package, @arguments) {
    my $grid = $arguments[0];
    for my $row (keys @$grid) {
        for my $column (ref $grid->[0] ? keys $grid->[0]->@* : 0) {
            $package->can('go_to_cell')->($row, $column);
            $kernel->(@arguments);
        }
    }
    return;
}

sub observe ($package, $is_grid, $call) {
    local ($,, $\, $") = (undef, undef, q{ });
    my @arguments = $package->can('arguments')->();
    my %outcome = (printed => q{}, warnings => []);
    local $SIG{__WARN__} = sub ($warning) { push $outcome{warnings}->@*, $warning };

    open my $output, '>', \$outcome{printed} or die "cannot print to a string: $!\n";
    srand 1;
    my $selected = select $output;    ## no critic (ProhibitOneArgSelect)
    my $returned = eval { [ $call->($package->can('kernel'), @arguments) ] } or $outcome{error} = $@;
    select $selected;                 ## no critic (ProhibitOneArgSelect)
    close $output;
    if (!$returned) {
        my $before = lines_that_an_error_keeps([ $package->can('arguments')->() ]);
        return { %outcome, before => $before, after => lines_that_an_error_keeps(\@arguments) };
    }

    my $near = splice @arguments, 1, 1;
    my @outer = map { $_->() } $package->can('outer_values') // ();
    my %shown = (arguments => \@arguments, outer => \@outer, next_draw => $is_grid ? 0 : rand, returned => $is_grid ? [] : $returned);
    return { %outcome, near => $near, after => [ lines_for(q{}, \%shown, !$is_grid, {}) ] };
}

# Nothing if perl cannot compile the text, or make the arguments.
sub outcome_of ($prelude, $source, $call) {
    my $package = 'Program' . ++$packages;
    local $SIG{__WARN__} = sub { };
    my $outcome = eval "package $package; $prelude\n$source; 1"    ## no critic (ProhibitStringyEval)
      && eval { observe($package, scalar($source =~ /\$out \b/x), sub (@values) { $call->($package, @values) }) };
    delete_package($package);
    delete @main::{ grep { /\A _< [(] eval/x } keys %main:: };     # The text that PerCUDA has perl keep.
    return $outcome || ();
}

sub outcome_in_perl ($source) {
    my $is_grid = $source =~ /:Kernel [(] size/x;
    $source =~ s/:Kernel (?: [(] [^)]* [)] )? | use [ ] PerCUDA;//gx;
    $source =~ s/PerCUDA::array/RandomTest::Outcome::stored/gx;
    my $seconds_left = alarm $SECONDS_FOR_PERL;
    my $outcome      = outcome_of(
        'our ($x, $y); sub go_to_cell { ($x, $y) = @_ }',
        $source,
        sub ($package, $kernel, @arguments) {
            $is_grid ? call_cells($kernel, $package, @arguments) : $kernel->(@arguments);
        }
    );
    alarm $seconds_left;
    return $outcome || ();
}

sub outcome_on_engine ($source) {
    return outcome_of(q{}, $source, sub ($package, $kernel, @arguments) { $kernel->(@arguments) });
}

1;
