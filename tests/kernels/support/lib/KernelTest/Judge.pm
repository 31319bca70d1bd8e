package KernelTest::Judge;

# Holds a run against what its file expects. Each function returns the first fault in words, or nothing.
use v5.26;
use warnings;

use Exporter   qw(import);
use JSON::PP   ();
use List::Util qw(any max);

our @EXPORT_OK = qw(fault_in_error fault_in_results fault_in_verdicts);

# The pattern must not be met by the file's name, or by a line of it that the message quotes.
sub own_words {
    my ($message) = @_;
    $message =~ s/^ [ ]* \d* [ ] [|] .* $//gmx;
    $message =~ s/\S* [.]pl \b//gx;
    return $message;
}

sub names_place {
    my ($message, $place, $route) = @_;
    return $message =~ /(?: [.]pl: | [.]pl [ ] line [ ] ) $place->{line} \b/x if $route eq 'module';
    my $column = $place->{column} // '\d+';
    return $message =~ /[.]pl : $place->{line} : $column : [ ] error:/x;
}

sub fault_in_error {
    my ($case, $run, $route) = @_;
    my $pattern = $case->error_pattern;
    return "no error, but expected /$pattern/" if !$run->{failure};
    return "$run->{failure}\n$run->{err}"      if $run->{signal} || $route ne 'module' && $run->{status} != 1;
    return "expected /$pattern/, got\n$run->{err}" if own_words($run->{err}) !~ /(?-x:$pattern)/ix;

    my @places = $case->error_places or return;
    return if any { names_place($run->{err}, $_, $route) } @places;
    return 'expected an error at ' . join(' or ', map { join q{:}, $_->{line}, $_->{column} // () } @places)
      . ", got\n$run->{err}";
}

sub is_finite_number {
    my ($value) = @_;
    return defined $value && !ref $value && $value =~ /\A -? \d [\d.e+-]* \z/x;
}

sub shown {
    my ($value) = @_;
    return 'a hash of ' . join q{ }, sort keys $value->%* if ref $value eq 'HASH';
    return 'an array of ' . $value->@*                    if ref $value;
    return 0                                              if defined $value && $value eq q{};
    return is_finite_number($value) && $value != int $value ? sprintf '%.17g', $value : $value // 'null';
}

sub agree {
    my ($got, $wanted, $rule) = @_;
    return shown($got) eq shown($wanted) if !is_finite_number($got) || !is_finite_number($wanted);

    # A single float is printed with just enough digits to read back as one.
    $got = unpack 'f', pack 'f', $got if $rule->{is_single};
    return $got == $wanted || $rule->{tolerance} && abs($got - $wanted) <= $rule->{tolerance} * max(1, abs $wanted);
}

sub fault_in_value {
    my ($place, $got, $wanted, $rule) = @_;
    return "$place is " . shown($got) . ', but perl gives ' . shown($wanted) if !agree($got, $wanted, $rule);
    for my $index (ref $wanted eq 'ARRAY' ? keys $wanted->@* : ()) {
        my $fault = fault_in_value("$place\[$index]", $got->[$index], $wanted->[$index], $rule);
        return $fault if defined $fault;
    }
    for my $key (ref $wanted eq 'HASH' ? sort keys $wanted->%* : ()) {
        my $fault = fault_in_value("$place\{$key}", $got->{$key}, $wanted->{$key}, $rule);
        return $fault if defined $fault;
    }
    return;
}

# What the kernel printed, and the line of JSON after it.
sub printed_and_results {
    my ($run) = @_;
    my ($printed, $json) = $run->{out} =~ /\A (.*\n)? (.*) \n \z/sx;
    my $results = eval { JSON::PP::decode_json($json) };
    return ($printed // q{}) . $run->{err}, $results;
}

sub fault_in_results {
    my ($case, $run, $reference, $arguments) = @_;
    my ($printed,    $got)    = printed_and_results($run);
    my ($to_be_seen, $wanted) = printed_and_results($reference);
    return "the output is not JSON: $run->{out}"                    if !$got;
    return "the kernel printed\n${printed}but perl prints\n$to_be_seen" if $printed ne $to_be_seen && !$case->may_fail;

    my %untouched = map { $_ => 1 } (delete $wanted->{untouched} // [])->@*;
    my %type_of   = map { /\A (\w+) : (\w+) =/x } $arguments->@*;

    for my $name (sort keys $wanted->%*) {
        next                            if !exists $got->{$name} && $untouched{$name};
        return "the output lacks $name" if !exists $got->{$name};
        my $rule  = { tolerance => $case->tolerance, is_single => ($type_of{$name} // q{}) eq 'f' };
        my $fault = fault_in_value($name, $got->{$name}, $wanted->{$name}, $rule);
        return $fault if defined $fault;
    }
    return;
}

sub fault_in_verdicts {
    my ($case, $run) = @_;
    my $loops = JSON::PP::decode_json($run->{out})->{loops};
    for my $mark ($case->loop_marks) {
        my @here = grep { $_->{line} == $mark->{line} } $loops->@* or return "no loop is listed on line $mark->{line}";
        my $verdict = (any { $_->{parallel} } @here) ? 'parallel' : 'serial';
        return "line $mark->{line} is $verdict: $here[0]{reason}" if $verdict ne $mark->{verdict};
    }
    return;
}

1;
