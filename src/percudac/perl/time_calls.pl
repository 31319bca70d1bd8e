#!/usr/bin/env perl
# Times whole calls through the real module, for percudac: time_calls.pl REQUEST REPLY, as PerCUDA::Wire describes.
#
# The request is pairs of a name and a value. A typed array comes as a packed string. The reply is the seconds of
# each call, and is empty if the module is missing or does not take the kernel.

use v5.36;

use Storable      qw(dclone);
use PerCUDA::Wire qw(now packed_list read_request silence write_reply);

sub runner_for ($request) {
    require PerCUDA;
    PerCUDA->import;
    local @ARGV = ();
    local @INC  = (sub ($, $file) { return $file eq 'percudac-kernel' ? \$request->{text} : () }, @INC);
    do 'percudac-kernel';
    no warnings 'once';
    return PerCUDA->new(source => $PerCUDA::kernel, fallback => 0, $request->{options}->%*);    ## no critic (ProhibitPackageVars)
}

sub argument_from ($value, $typed, $options) {
    return $value if !$typed;
    my $array = PerCUDA::array($value, %$typed);
    $array->device_pointer($options->{device} // 0) if $options->{engine} eq 'gpu';
    return $array;
}

sub copy_of ($value) { return ref $value eq 'PerCUDA::Array' ? $value->copy : ref $value ? dclone($value) : $value }

sub time_calls ($request) {
    my $runner    = runner_for($request);
    my @originals = map { argument_from($request->{values}[$_], $request->{typed}[$_], $request->{options}) } keys $request->{values}->@*;
    my $time_call = sub {
        my @arguments = map { $request->{written}[$_] ? copy_of($originals[$_]) : $originals[$_] } keys @originals;
        my $start     = now();
        my @returned  = $runner->run(@arguments);
        return now() - $start;
    };
    $time_call->();
    my ($deadline, @seconds) = now() + $request->{seconds};
    push @seconds, $time_call->() while @seconds < $request->{fewest} || (@seconds < $request->{most} && now() < $deadline);
    return \@seconds;
}

delete local @ENV{qw(PERCUDA_ENGINE PERCUDA_FALLBACK)};
silence();
write_reply(packed_list(eval { time_calls(read_request()) } // [], 1));
