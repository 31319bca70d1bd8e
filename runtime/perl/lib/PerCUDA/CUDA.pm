package PerCUDA::CUDA;

# Hand-written CUDA. CUDA.pod is the manual.

use v5.36;

use PerCUDA          ();
use PerCUDA::Support qw(call_in fail options_from);
use Scalar::Util     qw(blessed);

my $last_error;

# The compiled code stays with the thread that made it.
sub CLONE_SKIP { return 1 }

sub new ($class, @pairs) {
    my $options = options_from('PerCUDA::CUDA->new', [qw(source file device)], @pairs);
    my ($source, $file, $device) = $options->@{qw(source file device)};
    fail('PerCUDA::CUDA->new needs either `source`, with the text, or `file`, with a path')
      if !(defined $source xor defined $file) || ref $source;
    fail('`device` is the number of a GPU') if ($device //= 0) !~ /\A [0-9]{1,9} \z/x;
    $source //= contents_of($file);
    utf8::encode($source) if !utf8::downgrade($source, 1);

    my $self = bless {}, $class;
    PerCUDA::Glue::attach_module($self, $file // '<source>', $source, $device);
    return $self;
}

sub kernels ($self) { return PerCUDA::Glue::kernels_of_module($self)->@* }

sub launch ($self, $kernel = undef, $how = undef, @arguments) {
    if (!defined $kernel || ref $kernel || ref $how ne 'HASH') {
        fail(
            'launch takes the name of a kernel, a hash of options, and the arguments',
            help => q{write $cuda->launch('name', { grid => 4, block => 256 }, ...)}
        );
    }
    options_from('launch', [qw(grid block shared)], %$how);
    my $shared = $how->{shared} // 0;
    fail('`shared` is a whole number of bytes') if $shared !~ /\A [0-9]{1,18} \z/x;
    my @shape = (extents(grid => $how->{grid}), extents(block => $how->{block}), $shared);

    $_ = $_->get_dev_ptr for grep { blessed $_ && $_->can('get_dev_ptr') } @arguments;
    my $launch = sub (@values) { PerCUDA::Glue::launch_kernel($self, $kernel, \@shape, \@values) };
    local $@ = q{};
    return if eval { with_ndarrays($self, $kernel, $launch, @arguments); 1 };
    ($last_error) = $@ =~ /error:[ ](.*)/x;
    die $@;    ## no critic (RequireCarping): it has its place already
}

sub with_ndarrays ($self, $kernel, $launch, @arguments) {
    return $launch->(@arguments) if !grep { blessed $_ && $_->isa('PDL') } @arguments;
    my $binding = PerCUDA::Glue::describe_launch($self, $kernel);
    return call_in(PDL => 'launch', { %$binding, is_launch => 1 }, $launch, @arguments);
}

sub extents ($name, $given) {
    my @extents = ref $given eq 'ARRAY' ? @$given : $given;
    if (!@extents || @extents > 3 || grep { ($_ // q{}) !~ /\A [0-9]{1,18} \z/x } @extents) {
        fail("`$name` must be a whole number, or a list of up to three, along x, y and z");
    }
    return @extents, (1) x (3 - @extents);
}

sub contents_of ($path) {
    local ($!, $/) = (0, undef);    ## no critic (RequireLocalizedPunctuationVars)
    open my $file, '<:raw', $path or fail("cannot read $path: $!");
    my $contents = readline($file) // fail("cannot read $path: $!");
    close $file;
    return $contents;
}

# For PerCUDA::Minimal: the message of the last launch that failed, until it is cleared.
sub last_error ($clear) {
    my $error = $last_error;
    undef $last_error if $clear;
    return $error;
}

1;
