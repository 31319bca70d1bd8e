#!/usr/bin/env perl
# standalone.pl PERCUDAC [NAME...]: holds standalone files against the gpu engine, for their bits and their time, and
# prints a Markdown table. It needs a GPU and nvcc. The exit status is 1 if a target is missed.

use v5.36;

use File::Basename qw(basename);
use File::Temp     ();
use FindBin        qw($RealBin);
use List::Util     qw(product);

use lib "$RealBin/lib";
use Bench qw(arguments_in bench_report exit_status milliseconds output_of print_table verdict);

my $FACTOR = 1.05;

# A file, and the label of its line of arguments.
my @CONTESTS = (
    (map { [ "kernels/$_.pl",    'bench' ] } qw(matmul stencil saxpy transpose mandelbrot)),
    (map { [ "standalone/$_.pl", 'bench' ] } qw(sum ordered_sum nbody histogram)),
    (map { [ "standalone/plain_$_.pl", 'bench' ] } qw(matmul stencil sum nbody gemm heat)),
    (map { [ "kernels/$_.pl",    'odd' ] } qw(matmul stencil)),
);

my %C_TYPE = (f => 'float', d => 'double', i => 'int32_t', C => 'uint8_t');

my ($percudac, @wanted) = @ARGV or die "usage: standalone.pl PERCUDAC [NAME...]\n";
my %is_wanted = map { $_ => 1 } @wanted;

sub parsed ($word) {
    my ($name, $type, $value) = $word =~ /\A (\w+) (?: : (\w) )? = (.*) \z/x or die "cannot read $word\n";
    return { name => $name, type => $value =~ /[.]/x ? 'd' : 'i', value => $value } if !$type;
    my ($filling, $shape) = split /:/x, $value;
    return { name => $name, type => $type, is_random => $filling eq 'random' ? 1 : 0, shape => [ split /x/x, $shape ] };
}

# It saves each array as NAME.npy before the first call, and the last array after it. It prints two times, of which
# the first is zero if the kernel cannot be enqueued.
sub program_for ($can_enqueue, @arguments) {
    my @arrays   = grep { $_->{shape} } @arguments;
    my $passed   = join ', ', map { $_->{shape} ? ("$_->{name}.data", $_->{shape}->@*) : $_->{value} } @arguments;
    my $declared = join q{}, map {
        sprintf qq{DeviceArray<%s> %s(%d, "(%s,)", %d);\n}, $C_TYPE{ $_->{type} }, $_->{name},
          product($_->{shape}->@*), join(q{,}, $_->{shape}->@*), $_->{is_random}
    } @arrays;
    my $saved = join q{}, map { qq{$_->{name}.save("$_->{name}.npy");\n} } @arrays;
    my $enqueued = !$can_enqueue ? 'const double on_gpu = 0;' : <<~"END";
        const DeviceArray<uint8_t> memory(sizeof(kernel_workspace), "", false);
        const auto workspace = reinterpret_cast<kernel_workspace*>(memory.data);
        const double on_gpu = seconds_on_gpu([&] { return kernel_enqueue($passed, workspace, nullptr); });
        check(kernel_finish(workspace, nullptr));
        END
    return <<~"END";
        #include "$RealBin/standalone/harness.cuh"
        #include "kernel.h"
        int main() {
          $declared $saved
          const auto launch = [&] { return kernel_launch($passed, nullptr); };
          check(launch());
          $arrays[-1]{name}.save("standalone.npy");
          $enqueued
          std::printf("%g %g", on_gpu, seconds_on_host(launch));
        }
        END
}

# The kernel is compiled from its types alone, so it knows nothing of the sizes.
sub build ($contest) {
    my ($folder, $arguments) = $contest->@{qw(folder arguments)};
    output_of($percudac, 'compile', $contest->{path}, (map { "$_->{name}:$_->{type}" } @$arguments),
        qw(--standalone --name kernel -o), "$folder/kernel.cu");
    open my $file, '>', "$folder/main.cu" or die "cannot write in $folder: $!\n";
    print {$file} program_for(scalar output_of('cat', "$folder/kernel.h") =~ /kernel_enqueue/x, @$arguments);
    close $file or die "cannot write in $folder: $!\n";
    open my $nvcc, q{-|}, qw(nvcc -std=c++17 -O2 -arch=native), "$folder/kernel.cu", "$folder/main.cu", '-o', "$folder/main"
      or die "cannot run nvcc: $!\n";
    return $nvcc;
}

sub row_for ($contest) {
    my ($folder, $path, $arguments) = $contest->@{qw(folder path arguments)};
    my ($enqueued, $waited) = split q{ }, output_of('env', '-C', $folder, './main');

    my @words  = map { $_->{shape} ? "$_->{name}=$folder/$_->{name}.npy" : "$_->{name}=$_->{value}" } @$arguments;
    my @arrays = grep { $_->{shape} } @$arguments;
    output_of($percudac, 'run', $path, qw(--engine gpu), @words, '--save', "$arrays[-1]{name}=$folder/engine.npy");
    output_of(qw(cmp --ignore-initial=128), "$folder/standalone.npy", "$folder/engine.npy");

    my $engine = bench_report($percudac, $path, 'gpu', @words)->{gpu}{run_seconds};
    unlink glob "$folder/*";
    return [
        basename($path, '.pl') . ', ' . join(' x ', $arrays[0]{shape}->@*),
        milliseconds($engine),
        (map { $_ ? sprintf '%s (%.2f)', milliseconds($_), $_ / $engine : q{} } $enqueued, $waited),
        verdict("at most $FACTOR", ($enqueued || $waited) <= $FACTOR * $engine),
    ];
}

my @contests = map {
    {
        path      => "$RealBin/$_->[0]",
        folder    => File::Temp->newdir,
        arguments => [ map { parsed($_) } arguments_in("$RealBin/$_->[0]", $_->[1]) ]
    }
} grep { !@wanted || $is_wanted{ basename($_->[0], '.pl') } } @CONTESTS;
close $_ or die "nvcc has failed\n" for map { build($_) } @contests;

print_table(
    'Standalone files',
    [ 'kernel', 'gpu engine', '`_enqueue`, between events', '`_launch`, on the host', 'target' ],
    map { row_for($_) } @contests
);
exit exit_status();
