#!/usr/bin/env perl
# Runs the kernel files beside this script, several at a time. README.md has their format.
use v5.26;
use warnings;

use File::Find   qw(find);
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptionsFromArray);
use TAP::Harness;

use lib "$RealBin/support/lib";
use KernelTest::Process qw(run_process);

my $USAGE = <<'END';
usage: run.pl --percudac PATH [--engine ENGINE,... | --compile | --explain] [OPTION...] [FILE_OR_FOLDER...]
       run.pl --module [--percudac PATH] [--engine ENGINE,...] [OPTION...] [FILE_OR_FOLDER...]
       run.pl --reference [OPTION...] [FILE_OR_FOLDER...]
options: --jobs N, --verbose
END
my ($USAGE_STATUS, $SKIP_STATUS) = (2, 77);

sub read_options {
    my ($words) = @_;
    my %option = (engine => 'interp', jobs => 0 + run_process('getconf', '_NPROCESSORS_ONLN')->{out} || 1);
    GetOptionsFromArray($words, \%option, qw(percudac=s engine=s module compile explain reference jobs=i verbose))
      or return;
    my @routes = grep { $option{$_} } qw(module compile explain reference);
    $option{route} = $routes[0] // 'percudac';
    return if @routes > 1 || !$option{percudac} && !$option{module} && !$option{reference};
    return \%option;
}

# Why this machine cannot make the run, in the words of `percudac devices`; nothing if it can.
sub obstacle {
    my ($option) = @_;
    return if !$option->{percudac} || $option->{reference};
    my $needed  = $option->{compile} ? 'NVRTC' : $option->{engine} =~ tr/,/|/r;
    my $devices = run_process($option->{percudac}, 'devices');
    die "percudac devices failed: $devices->{err}\n" if $devices->{failure};
    return $devices->{out} =~ /^ (?: $needed ) \s+ not [ ] available: [ ] (.*) $/mx ? $1 : ();
}

sub kernel_files {
    my (@places) = @_;
    @places = grep { -d && !m{/support\z}x } glob qq("$RealBin/*") if !@places;
    my @files;
    find({ no_chdir => 1, wanted => sub { push @files, $_ if /[.]pl\z/x } }, @places);
    @files = sort @files;
    return @files;
}

sub main {
    my (@words) = @_;
    my $option = read_options(\@words);
    if (!$option) {
        print {*STDERR} $USAGE;
        return $USAGE_STATUS;
    }
    if (my $reason = obstacle($option)) {
        say "skipped: $reason";
        return $SKIP_STATUS;
    }
    my @files = kernel_files(@words) or die "no kernel files found\n";
    my $harness = TAP::Harness->new({
        exec      => [ $^X, "$RealBin/support/test_one.pl", map { $_ // q{} } $option->@{qw(route engine percudac)} ],
        jobs      => $option->{jobs},
        verbosity => $option->{verbose} ? 1 : 0,
    });
    my $results = $harness->runtests(map { [ $_, s{\A\Q$RealBin\E/}{}xr ] } @files);
    return $results->all_passed ? 0 : 1;
}

exit main(@ARGV);
