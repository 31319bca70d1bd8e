# call_kernel.pl FILE ARG...: calls the file's kernel with whichever PerCUDA is first in @INC.
# Prints each array argument as JSON, with the names of those that the call left alone under "untouched".
use v5.26;
use warnings;

use File::Spec;
use JSON::PP     ();
use Scalar::Util qw(blessed);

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
    my ($name, $type, $text) = $word =~ /\A (\w+) (?: : (\w+) )? = (.*) \z/x or die "not NAME[:TYPE]=VALUE: $word\n";
    my $value = value_of($text);
    return { name => $name, value => $type && ref $value ? PerCUDA::array($value, type => $type) : $value };
}

# JSON::PP would round to 15 digits, and cannot write Inf or NaN.
sub exact_json {
    my ($value) = @_;
    return 'null'                      if !defined $value;
    return exact_json($value->to_perl) if blessed $value;
    return '[' . join(q{,}, map { exact_json($_) } $value->@*) . ']' if ref $value;
    my $number = $value || 0;
    return qq("$number") if $number * 0 != 0;
    my $digits = "$number";
    return $digits =~ /\A -? \d+ \z/x && $digits == $number ? $digits : sprintf '%.17g', $number;
}

sub load_kernel {
    my ($file) = @_;
    open my $source, '<', $file or die "$file: $!\n";
    my $text = do { local $/ = undef; <$source> };
    close $source;
    my ($name) = $text =~ /^ \s* sub \s+ (\w+) [^\{;]*? : \s* Kernel \b/mx or die "no kernel in $file\n";
    do File::Spec->rel2abs($file);
    die "$@\n" if $@;
    return main->can($name);
}

my ($file, @words) = @ARGV;
my $kernel    = load_kernel($file);
my @arguments = map  { argument_of($_) } @words;
my @arrays    = grep { ref $_->{value} } @arguments;
my %before    = map  { $_->{name} => exact_json($_->{value}) } @arrays;

if (my $run_cells = PerCUDA->can('run_cells_in_perl')) {
    $run_cells->($kernel, @arguments);
}
else {
    $kernel->(map { $_->{value} } @arguments);
}

my %after     = map  { $_->{name} => exact_json($_->{value}) } @arrays;
my @untouched = grep { $after{$_} eq $before{$_} } sort keys %after;
printf qq({%s"untouched":[%s]}\n), join(q{}, map { qq("$_":$after{$_},) } sort keys %after),
  join q{,}, map { qq("$_") } @untouched;
