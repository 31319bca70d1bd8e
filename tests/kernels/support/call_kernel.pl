# call_kernel.pl [--explain] FILE ARG...: calls the file's kernel with whichever PerCUDA is first in @INC.
# Prints a line of JSON: each named array or hash, what a plain kernel returns, and under "untouched" the names of
# the arguments that the call left alone. With --explain it prints the verdict on each loop instead, as percudac does.
use v5.26;
use warnings;

use File::Spec;
use JSON::PP     ();
use Scalar::Util qw(blessed looks_like_number);

sub filled_array {
    my ($next_value, $extent, @inner) = @_;
    return [ map { @inner ? filled_array($next_value, @inner) : $next_value->() } 1 .. $extent ];
}

sub value_of {
    my ($text) = @_;
    my ($generator, $shape) = $text =~ /\A (zeros|iota) : (.+) \z/x
      or return JSON::PP->new->allow_nonref->decode($text);
    my $count = 0;
    return filled_array(sub { $generator eq 'iota' ? $count++ : 0 }, split /x/x, $shape);
}

sub argument_of {
    my ($word) = @_;
    my ($name, $type, $text) = $word =~ /\A (?: (\w+) (?: : (\w+) )? = )? (.*) \z/x;
    my $value = value_of($text);
    return { name => $name, value => $type && ref $value ? PerCUDA::array($value, type => $type) : $value };
}

# JSON::PP would round to 15 digits, and cannot write Inf or NaN.
sub exact_json {
    my ($value) = @_;
    return 'null'                      if !defined $value;
    return exact_json($value->to_perl) if blessed $value;
    return '[' . join(q{,}, map { exact_json($_) } $value->@*) . ']' if ref $value eq 'ARRAY';
    return '{' . join(q{,}, map { qq("$_":) . exact_json($value->{$_}) } sort keys $value->%*) . '}' if ref $value;
    return JSON::PP->new->ascii->allow_nonref->encode($value) if length $value && !looks_like_number($value);
    my $number = $value || 0;
    return qq("$number") if $number * 0 != 0;
    my $digits = "$number";
    return $digits =~ /\A -? [1-9] \d* \z/x && $digits == $number ? $digits : sprintf '%.17g', $number;
}

sub load_kernel {
    my ($file) = @_;
    open my $source, '<', $file or die "$file: $!\n";
    my $text = do { local $/ = undef; <$source> };
    close $source;
    my ($name, $options) = $text =~ /^ \s* sub \s+ (\w+) [^\{]*? : \s* Kernel \b ( [(] [^)]* )?/mx
      or die "no kernel in $file\n";
    do File::Spec->rel2abs($file);
    die "$@\n" if $@;
    return main->can($name), scalar(($options // q{}) =~ /\b size \b/x);
}

sub verdicts_in {
    my ($explanation) = @_;
    my ($line, @loops);
    for (split /\n/x, $explanation) {
        if (/\A \s* (\d+) [ ] [|]/x) { $line = $1 }
        if (/\A \s+ [|] \s+ \^ [ ] (parallel|serial): [ ] (.*)/x) {
            push @loops, { line => $line, parallel => $1 eq 'parallel', reason => $2 };
        }
    }
    return JSON::PP->new->encode({ loops => \@loops });
}

my $explains = $ARGV[0] eq '--explain' && shift;
my ($file, @words) = @ARGV;
my ($kernel, $is_grid) = load_kernel($file);
my @arguments = map  { argument_of($_) } @words;
my @arrays    = grep { $_->{name} && ref $_->{value} } @arguments;
my %before    = map  { $_->{name} => exact_json($_->{value}) } @arrays;

if ($explains) {
    print verdicts_in(PerCUDA::runner($kernel)->explain(map { $_->{value} } @arguments));
    exit;
}

my @returned;
if (my $run_cells = $is_grid && PerCUDA->can('run_cells_in_perl')) {
    $run_cells->($kernel, @arguments);
}
else {
    @returned = $kernel->(map { $_->{value} } @arguments);
}

my %after     = map  { $_->{name} => exact_json($_->{value}) } @arrays;
my @untouched = grep { $after{$_} eq $before{$_} } sort keys %before;
$after{return} = exact_json(\@returned) if !$is_grid;
printf qq({%s"untouched":[%s]}\n), join(q{}, map { qq("$_":$after{$_},) } sort keys %after),
  join q{,}, map { qq("$_") } @untouched;
